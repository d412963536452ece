/** Reading a user's scheme from a file. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.simulator.proposal;

import org.apiguardian.api.API;
